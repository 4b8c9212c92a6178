# Tests of the Python package, the R package and the Snakemake workflow, against the real tools.

INTEGRATION_ENV ?= $(CURDIR)/.tools/integration
R_ENV ?= $(CURDIR)/.tools/r

integration_bin = $(INTEGRATION_ENV)/bin
integration_path = PATH="$(integration_bin):$(R_ENV)/bin:$$PATH"

.PHONY: integration-test integration-environment

integration-environment:
	bench/environment.sh $(INTEGRATION_ENV) integrations/requirements.txt
	$(integration_bin)/python -m pip install --quiet --root-user-action ignore --force-reinstall --no-deps ./integrations/python
	$(integration_path) Rscript -e 'library(jsonlite); library(processx)' 2>/dev/null || \
		micromamba create --quiet --yes --prefix $(R_ENV) --channel conda-forge r-base r-jsonlite r-processx

integration-test: integration-environment ## Test the Python and R packages and the Snakemake workflow
	$(integration_path) PYTHONDONTWRITEBYTECODE= pytest --quiet integrations/tests
