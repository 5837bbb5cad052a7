"""The admin, with a way in that needs no login, and a summary of the database for the checks."""

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import JsonResponse
from django.shortcuts import redirect
from django.urls import include, path
from django.utils.html import strip_tags
from wagtail import urls as site_urls
from wagtail.admin import urls as admin_urls
from wagtail.contrib.redirects.models import Redirect
from wagtail.documents import get_document_model
from wagtail.documents import urls as document_urls

from cms.models import Author, Post

PAGES = {
    "home": "/admin/",
    "pages": "/admin/pages/2/",
    "edit": "/admin/pages/3/edit/",
    "authors": "/admin/snippets/cms/author/",
    "user": "/admin/users/edit/2/",
    "redirect": "/admin/redirects/add/",
    "documents": "/admin/documents/multiple/add/",
}


def enter(request, page):
    login(request, User.objects.get(username="admin"))
    return redirect(PAGES[page])


def state(request):
    found = {
        "posts": [post.pk for post in Post.objects.order_by("path")],
        "live": [post.pk for post in Post.objects.live().order_by("pk")],
        "authors": sorted(author.name for author in Author.objects.all()),
        "redirects": [
            f"{entry.old_path} {entry.link} {entry.is_permanent}"
            for entry in Redirect.objects.filter(automatically_created=False)
        ],
        "documents": [document.title for document in get_document_model().objects.all()],
    }
    for user in User.objects.all():
        found[f"{user.username} email"] = user.email
        found[f"{user.username} active"] = user.is_active
        found[f"{user.username} admin"] = user.is_superuser
        found[f"{user.username} groups"] = [group.name for group in user.groups.all()]
    draft = Post.objects.get(pk=3).get_latest_revision_as_object()
    for name in ("title", "slug", "date", "category", "featured", "search_description", "show_in_menus"):
        found[name] = getattr(draft, name)
    found["intro"] = strip_tags(draft.intro)
    found["author"] = draft.author and draft.author.name
    found["tags"] = sorted(tag.name for tag in draft.tags.all())
    found["body"] = [f"{block.block_type}: {block.value}" for block in draft.body]
    return JsonResponse(found)


urlpatterns = [
    path("enter/<page>/", enter),
    path("state/", state),
    path("admin/", include(admin_urls)),
    path("documents/", include(document_urls)),
    path("", include(site_urls)),
]
