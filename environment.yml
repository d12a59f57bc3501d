# conda env create -f environment.yml && conda activate geodetect
# conda-forge lags PyPI, so it gives Python alone, and pip the versions that `make` installs.
name: geodetect
channels:
  - conda-forge
dependencies:
  - python >=3.11,<3.16
  - pip
  - pip:
      - --constraint requirements/pins.txt
      - --editable .[cluster]
