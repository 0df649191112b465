name: samplescope
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - bokeh>=3.9
  - click>=8.2
  - cloudpickle>=3
  - holoviews>=1.21
  - jupyterlab>=4.4
  - latex2mathml>=3.77
  - loky>=3.5
  - markdown-it-py>=3
  - matplotlib-base>=3.9
  - mdit-py-plugins>=0.4
  - networkx>=3.3
  - numpy>=2
  - openpyxl>=3.1
  - pandas>=2.2
  - panel>=1.9
  - panel-material-ui>=0.14
  - param>=2.4
  - psutil>=6
  - scipy>=1.15
  - segno>=1.6
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - pip
  - pip:
      - --editable .  # also brings tornado 6.6, which conda-forge lacks
