noinst_PROGRAMS += examples/dot examples/toy_backend examples/digits/digits
examples_dot_LDADD = libhlo.la
examples_dot_LDFLAGS = -static
examples_toy_backend_LDADD = libhlo.la
examples_toy_backend_LDFLAGS = -static
examples_digits_digits_LDADD = libhlo.la
examples_digits_digits_LDFLAGS = -static

if PJRT
noinst_PROGRAMS += examples/pjrt_client
examples_pjrt_client_LDADD = $(COMMAND_LIBS)
endif

if DLOPEN
check_DATA = examples/custom_call.so
examples/custom_call.so: examples/custom_call.c
	$(AM_V_CCLD)$(MKDIR_P) examples && $(COMPILE) $(LDFLAGS) -shared -fPIC -o $@ $(srcdir)/examples/custom_call.c
CLEANFILES += examples/custom_call.so
endif

EXTRA_DIST += examples/firmware examples/custom_call.c examples/custom_call.mlir examples/digits/README.md examples/digits/digits.mlir \
	examples/digits/images.npy examples/digits/probabilities.npy examples/digits/quantize.py examples/digits/train.py
EXTRA_DIST += examples/lessons
EXTRA_DIST += examples/export.py
EXTRA_DIST += examples/xla_faults

EXTRA_DIST += examples/distances.hlo examples/layer.hlo
