"""Settings of the Django project. PGHOST, PGPORT and PGUSER name the server or the pooler."""

SECRET_KEY = "test"
INSTALLED_APPS = ["helpdesk"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_TZ = True
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": "postgres",
        "DISABLE_SERVER_SIDE_CURSORS": True,  # for transaction pooling
    }
}
