# `make docs` builds the manual into site/. Any warning, such as a broken link, fails the build.
site_name: geodetect
strict: true
use_directory_urls: false # so that the site opens from a disk
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}

theme:
  name: readthedocs
  highlightjs: false # which would be fetched from elsewhere
extra_css: [site.css]

markdown_extensions: [{pymdownx.highlight: {noclasses: true}}, pymdownx.superfences]

hooks: [mkdocs_api.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: ["mkdocs_api.py:ShortEntries"]
            docstring_style: numpy
            # The tests compare each docstring with its signature, and the types are in the latter.
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}
            docstring_section_style: list
            heading_level: 3
            inherited_members: true
            members_order: source
            show_bases: false
            show_labels: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            filters:
              - "!^_"
              # What geodetect's own code calls.
              - "!^(by_rank|by_vertex|ranked_degrees|from_arcs|at|atoms|bounds|fill|law|thinning|community_volume|check_size|rough_.*)$"

nav:
  - index.md
  - Tutorials: [tutorial.md, tutorial-network.md]
  - Reference: [notation.md, config.md, api.md, files.md]
  - Studies: [own-code.md, sweeps.md, thresholds.md, sharing.md]
  - Networks: [networks.md, embedding.md]
  - Background: [methods.md, theory.md, beyond.md, block-model.md]
  - Development: [performance.md, architecture.md]
