# `make bench` is the race that docs/performance.md describes. BENCH passes groups and options, such as BENCH="dot --threads 2".
EXTRA_DIST += tests/bench/assorted.py tests/bench/limits.c tests/bench/race.py \
	tests/bench/sum_error.py tests/bench/workloads.py
CLEANFILES += tests/bench/limits

.PHONY: bench
bench: tools/hlo$(EXEEXT)
	@$(MKDIR_P) tests/bench
	$(AM_V_CCLD)$(CC) $(DEFS) -O2 -march=native -ffp-contract=fast -o tests/bench/limits $(top_srcdir)/tests/bench/limits.c
	$(AM_V_at)$(PYTHON3) $(top_srcdir)/tests/bench/race.py --hlo tools/hlo --limits tests/bench/limits $(BENCH)
	$(AM_V_at)test -n "$(BENCH)" || $(MAKE) $(AM_MAKEFLAGS) bench-sums bench-scaling bench-reading bench-judging bench-pjrt

EXTRA_PROGRAMS += tests/bench/read_time
tests_bench_read_time_SOURCES = tests/bench/read_time.c
tests_bench_read_time_LDADD = libhlo.la
tests_bench_read_time_LDFLAGS = -static
EXTRA_DIST += tests/bench/reading.py tests/bench/scaling.py tests/bench/scaling_programs.py
CLEANFILES += tests/bench/read_time$(EXEEXT)

.PHONY: bench-sums bench-scaling bench-reading
bench-sums: tools/hlo$(EXEEXT)
	$(AM_V_at)$(PYTHON3) $(top_srcdir)/tests/bench/sum_error.py tools/hlo
bench-scaling: tools/hlo$(EXEEXT)
	$(AM_V_at)$(PYTHON3) -B $(top_srcdir)/tests/bench/scaling.py tools/hlo
# MODULES names files of HLO text to read, in place of our own.
bench-reading: tests/bench/read_time$(EXEEXT)
	$(AM_V_at)$(PYTHON3) -B $(top_srcdir)/tests/bench/reading.py tests/bench/read_time $(MODULES)

# The figure of docs/pjrt.md. `make bench` ends with it, unless BENCH chooses something.
EXTRA_DIST += tests/bench/small_functions.py

.PHONY: bench-pjrt
if PJRT
bench-pjrt: lib/pjrt/libhlo_pjrt.so$(EXEEXT)
	$(AM_V_at)HLO_PJRT_PLUGIN=lib/pjrt/libhlo_pjrt.so PYTHONPATH=$(top_srcdir)/tools/python \
	    $(PYTHON3) -B $(top_srcdir)/tests/bench/small_functions.py
endif

# The figures of docs/judging.md. `make bench` includes the first, unless BENCH chooses something.
EXTRA_DIST += tests/bench/faults.py tests/bench/judging.py tests/bench/transformer.py

.PHONY: bench-judging bench-faults
bench-judging: tools/hlo$(EXEEXT)
	$(AM_V_at)$(PYTHON3) -B $(top_srcdir)/tests/bench/judging.py tools/hlo
bench-faults: tools/hlo$(EXEEXT)
	$(AM_V_at)$(PYTHON3) -B $(top_srcdir)/tests/bench/faults.py tools/hlo
