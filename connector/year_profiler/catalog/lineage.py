"""What the catalog knows to be downstream of a table."""

from collections import defaultdict
from collections.abc import Iterator

from year_profiler.catalog.api import Catalog, CatalogError, Json
from year_profiler.catalog.table import CatalogTable
from year_profiler.records.schema import Dependent, Lineage

SOURCE = "catalog"
_PATHS = {
    "table": "/tables",
    "dashboard": "/dashboards",
    "dashboardDataModel": "/dashboard/datamodels",
    "chart": "/charts",
    "pipeline": "/pipelines",
    "mlmodel": "/mlmodels",
    "topic": "/topics",
    "container": "/containers",
}


class LineageReader:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._details: dict[str, tuple[str, tuple[str, ...]]] = {}
        """Kind and owners by id. One dashboard is often fed by many tables."""

    def downstream(self, table: CatalogTable, depth: int) -> Lineage:
        try:
            graph = self._catalog.get(f"/lineage/table/{table.id}", upstreamDepth=0, downstreamDepth=depth)
            return Lineage(source=SOURCE, dependents=tuple(self._dependents(table, graph, depth)))
        except CatalogError as error:
            return Lineage(source=SOURCE, unavailable=f"The catalog's lineage can't be read: {error}")

    def _dependents(self, table: CatalogTable, graph: Json, depth: int) -> Iterator[Dependent]:
        edges = graph.get("downstreamEdges") or []
        origins = {column["fullyQualifiedName"]: {name} for name, column in table.columns.items()}
        distances = {table.id: 0}
        used: defaultdict[str, set[str]] = defaultdict(set)
        for distance in range(1, depth + 1):
            reached = [edge for edge in edges if distances.get(edge["fromEntity"], depth) < distance]
            for edge in (edge for edge in reached if edge["toEntity"] != table.id):
                distances.setdefault(edge["toEntity"], distance)
                for mapping in (edge.get("lineageDetails") or {}).get("columnsLineage") or []:
                    ours = {name for source in mapping.get("fromColumns") or [] for name in origins.get(source, ())}
                    origins.setdefault(mapping.get("toColumn"), set()).update(ours)
                    used[edge["toEntity"]] |= ours
        nodes = {node["id"]: node for node in graph.get("nodes") or [] if not node.get("deleted")}
        for node in sorted(nodes.values(), key=lambda node: node["fullyQualifiedName"]):
            if distance := distances.get(node["id"], 0):
                kind, owners = self._kind_and_owners(node)
                columns = tuple(sorted(used[node["id"]]))
                yield Dependent(
                    name=node["fullyQualifiedName"], kind=kind, distance=distance, columns=columns, owners=owners
                )

    def _kind_and_owners(self, node: Json) -> tuple[str, tuple[str, ...]]:
        if node["id"] not in self._details:
            entity = self._entity(node)
            owners = tuple(owner.get("displayName") or owner["name"] for owner in entity.get("owners") or [])
            self._details[node["id"]] = ("view" if "View" in entity.get("tableType", "") else node["type"], owners)
        return self._details[node["id"]]

    def _entity(self, node: Json) -> Json:
        try:
            path = _PATHS.get(node["type"])
            return self._catalog.get(f"{path}/{node['id']}", fields="owners") if path else {}
        except CatalogError as error:
            if error.passing:
                raise
            return {}  # A dependent that the bot may not open still counts.
