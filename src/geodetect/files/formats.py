"""File formats and their suffixes. This imports nothing, so that `--help` can list them."""

FORMATS = {
    "edges": (".txt", ".csv", ".tsv", ".edges", ".edgelist", ".el", ".ncol"),
    "parquet": (".parquet", ".pq"),
    "mtx": (".mtx", ".mm"),
    "gml": (".gml",),
    "graphml": (".graphml",),
    "pajek": (".net", ".paj", ".pajek"),
    "metis": (".graph", ".metis", ".chaco"),
}
WRITTEN_SUFFIXES = ".mtx, .txt, .tsv, .csv, .parquet, .gml, .graphml or .net"


def format_of_suffix(suffix: str) -> str | None:
    return next((name for name, suffixes in FORMATS.items() if suffix.lower() in suffixes), None)
