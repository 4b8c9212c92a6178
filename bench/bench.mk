# Races against other tools, and profiles. See bench/README.md.

BENCH_WORK ?= bench/work
MAKE_ATLAS ?= ../shared/reference/make_atlas.py
REAL_CELLS ?= ../shared/data/cells

bench_python = PYTHONDONTWRITEBYTECODE= $(BENCH_WORK)/env/bin/python
bench_flags = --work $(BENCH_WORK) --make-atlas $(MAKE_ATLAS)

.PHONY: race profile bench-environment

bench-environment:
	bench/environment.sh $(BENCH_WORK)/env bench/requirements.txt

race: bench-environment ## Race other tools and update docs/performance.md (RACES="knn lisi" for some)
	$(bench_python) bench/race.py $(bench_flags) --real-cells $(REAL_CELLS) $(RACE_FLAGS) $(RACES)

profile: bench-environment ## Print the hot spots and write cmd/biogauge/default.pgo
	$(bench_python) bench/workloads.py $(bench_flags) $(PROFILE_FLAGS)
