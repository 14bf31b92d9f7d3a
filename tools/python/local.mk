# `make wheel` and `make sdist` put the Python package in dist/.
EXTRA_DIST += tools/python/README.md tools/python/packaging_hooks.py tools/python/pyproject.toml \
	tools/python/libhlo/__init__.py tools/python/libhlo/callbacks.py tools/python/libhlo/files.py \
	tools/python/libhlo/native.py tools/python/libhlo/plugin.py tools/python/libhlo/py.typed \
	tools/python/libhlo/testing.py tools/python/libhlo/xla_gpu.py

.PHONY: wheel sdist
wheel sdist:
	@$(MKDIR_P) dist
	+$(AM_V_GEN)HLO_BUILD=. PYTHONPATH=$(top_srcdir)/tools/python $(PYTHON3) -B -c \
	    'import packaging_hooks; print("dist/" + packaging_hooks.build_$@("dist"))'
