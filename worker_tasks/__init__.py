"""Background work: the Celery app, the job runner, and a handler for each kind of job."""
