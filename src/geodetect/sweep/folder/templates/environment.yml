# conda env create -f environment.yml && conda activate geodetect-study
name: geodetect-study
channels:
  - conda-forge
dependencies:
  - python=3.X
  - pip
  - pip:
      - -r requirements/pins.txt
