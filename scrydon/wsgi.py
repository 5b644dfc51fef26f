"""The WSGI application. Importing it sets up Django and the catalog."""

from django.core.handlers.wsgi import WSGIHandler

from scrydon import bootstrap

bootstrap.start()
application = WSGIHandler()
