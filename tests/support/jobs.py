from dataclasses import replace

from tests.support.events import changed


def with_options(job, folder, **options):
    return replace(job, folder=folder, options=changed(job.options, **options))
