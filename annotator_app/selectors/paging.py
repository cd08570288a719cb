"""Pages of long lists."""

from typing import Any

from django.core import paginator
from django.db.models import QuerySet


class Paginator(paginator.Paginator):
    """Finds a page's ids first, so that joins and sums are done for that page's rows alone."""

    def page(self, number: int | str) -> "paginator.Page[Any]":
        page = super().page(number)
        rows, on_page = self.object_list, page.object_list
        if isinstance(rows, QuerySet) and isinstance(on_page, QuerySet):
            is_wide = rows.query.select_related or rows.query.annotations
            if is_wide and self.num_pages > 1:
                page.object_list = rows.filter(pk__in=on_page.values("pk"))
        return page
