"""The job `videos.index` runs `index(job, **args)` in `videos.py`, and so on.

A handler may run twice, so it must be idempotent. What it returns is stored as the job's result.
If the module has `index_failed(message, **args)`, that runs when the job is given up or cancelled.
"""
