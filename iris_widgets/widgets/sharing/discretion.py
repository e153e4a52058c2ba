"""Keep the names of donors, batches and other groups off a page unless their column is shared."""

import re
from collections import defaultdict
from collections.abc import Collection

from anndata import AnnData

from iris_widgets.data import keys, store
from iris_widgets.data.basis import group_names
from iris_widgets.widgets.session import State


def groups_behind(adata: AnnData) -> dict[str, set[str]]:
    """List the groups that results may name, by column. Some are of screens or senders, and not in `obs`."""
    records = store.read_all(adata)
    own = {column for record in records.values() for column in record.columns} - {keys.CLUSTER}
    groups = defaultdict[str, set[str]](set)
    for key, record in records.items():
        basis = record.params.get("basis", {})
        for column in {*basis.get("columns", ()), record.params.get("groupby") or ""} - own:
            groups[column] |= {*basis.get("groups", {}).get(column, ()), *group_names(adata, column)}
        if key == keys.SIGNALS_RECORD:
            groups["senders"] |= set(record.params["senders"])
    return {column: names for column, names in groups.items() if names}


class Discretion:
    """Finds the columns that are not shared, and whose groups some text names."""

    def __init__(self, adata: AnnData, shared: Collection[str]) -> None:
        groups = groups_behind(adata)
        public = {name for column in shared for name in groups.get(column) or group_names(adata, column)}
        # A short name, such as 1 or a, is common in prose, and gives nobody away there.
        forms = {
            column: [
                rf"(?<!\w){re.escape(n)}(?!\w)" if len(n) > 2 else f"^{re.escape(n)}$" for n in names - public - {""}
            ]
            for column, names in groups.items()
        }
        self._patterns = {column: re.compile("|".join(own), re.MULTILINE) for column, own in forms.items() if own}

    def named_in(self, text: str) -> set[str]:
        """Return those columns."""
        return {column for column, pattern in self._patterns.items() if pattern.search(text)}

    def allows(self, text: str) -> bool:
        """Whether there are none."""
        return not self.named_in(text)


def text_of(block: State) -> str:
    """Join the text of a chart or a table, and none of a chart's own vocabulary."""
    tables = block["spec"].get("datasets", {}).values() if "spec" in block else [block["rows"], [block["columns"]]]
    values = (v for table in tables for row in table for v in (row.values() if isinstance(row, dict) else row))
    return "\n".join({block["title"], block.get("caption", ""), *(v for v in values if isinstance(v, str))})
