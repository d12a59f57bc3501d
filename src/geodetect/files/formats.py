"""File formats and their suffixes. This imports nothing, so that `--help` can list them."""

FORMATS = {
    "edges": (".txt", ".csv", ".tsv", ".edges", ".edgelist", ".el", ".ncol"),
    "adjlist": (".adjlist",),
    "sif": (".sif",),
    "matrix": (),
    "transposed": (),
    "parquet": (".parquet", ".pq"),
    "mtx": (".mtx", ".mm"),
    "npz": (".npz",),
    "mat": (),  # the suffix is as common on matrices in plain text
    "gml": (".gml",),
    "graphml": (".graphml",),
    "gexf": (".gexf",),
    "json": (".json",),
    "pajek": (".net", ".paj", ".pajek"),
    "metis": (".graph", ".metis", ".chaco"),
}
SHAPES = ("edges", "adjlist", "sif", "matrix", "transposed")  # the ways to read a table
WRITTEN = ("edges", "parquet", "mtx", "gml", "graphml", "pajek")
WRITTEN_SUFFIXES = ".mtx, .txt, .tsv, .csv, .parquet, .gml, .graphml or .net"


def format_of_suffix(suffix: str) -> str | None:
    return next((name for name, suffixes in FORMATS.items() if suffix.lower() in suffixes), None)
