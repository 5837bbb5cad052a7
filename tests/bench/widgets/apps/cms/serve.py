"""Makes the database in the working folder, keeps a copy as seed.db, and serves the site on the given port."""

import os
import shutil
import sys
from pathlib import Path

import django
from django.core.management import call_command


def seed():
    from django.contrib.auth.models import User
    from wagtail.models import Page

    from cms.models import Author, Post

    User.objects.create_superuser("admin", "admin@example.org")
    User.objects.create_user("bruno", "bruno@example.org", first_name="Bruno", last_name="Silva")
    for name in ("Alice Moreau", "Chloe Tanaka", "David Okafor"):
        Author.objects.create(name=name)
    home = Page.objects.get(pk=2)
    for title in ("Sourdough basics", "Rye bread", "Summer fair", "Opening hours"):
        post = Post(title=title, intro="<p>Flour and water.</p>", body=[("heading", "Getting started")], live=False)
        home.add_child(instance=post)
        revision = post.save_revision()
        if title in ("Rye bread", "Summer fair"):
            revision.publish()


os.environ["DJANGO_SETTINGS_MODULE"] = "cms.settings"
Path("cms_migrations").mkdir()
Path("cms_migrations/__init__.py").touch()
django.setup()
call_command("makemigrations", "cms")
call_command("migrate")
seed()
shutil.copy("site.db", "seed.db")
call_command("runserver", f"127.0.0.1:{sys.argv[1]}", "--noreload")
