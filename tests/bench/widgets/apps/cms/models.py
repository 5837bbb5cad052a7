from django.db import models
from modelcluster.contrib.taggit import ClusterTaggableManager
from modelcluster.fields import ParentalKey
from taggit.models import TaggedItemBase
from wagtail import blocks
from wagtail.fields import RichTextField, StreamField
from wagtail.models import Page
from wagtail.snippets.models import register_snippet


@register_snippet
class Author(models.Model):
    name = models.CharField(max_length=100)

    def __str__(self):
        return self.name


class PostTag(TaggedItemBase):
    content_object = ParentalKey("Post", related_name="tagged_items", on_delete=models.CASCADE)


class Post(Page):
    date = models.DateField("Post date", null=True, blank=True)
    category = models.CharField(
        max_length=20, choices=[(name, name) for name in ("News", "Recipe", "Event")], default="News"
    )
    featured = models.BooleanField(default=False)
    intro = RichTextField(blank=True)
    author = models.ForeignKey(Author, null=True, blank=True, on_delete=models.SET_NULL)
    tags = ClusterTaggableManager(through=PostTag, blank=True)
    body = StreamField([("heading", blocks.CharBlock()), ("quote", blocks.BlockQuoteBlock())], blank=True)

    content_panels = [*Page.content_panels, "date", "category", "featured", "intro", "author", "tags", "body"]  # noqa: RUF012
    preview_modes = ()
