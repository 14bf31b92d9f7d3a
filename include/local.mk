hloincludedir = $(includedir)/hlo
hloinclude_HEADERS = \
	include/hlo/arrays.h \
	include/hlo/backend.h \
	include/hlo/base.h \
	include/hlo/builder.h \
	include/hlo/calls.h \
	include/hlo/devices.h \
	include/hlo/diff.h \
	include/hlo/explain.h \
	include/hlo/generate.h \
	include/hlo/hlo.h \
	include/hlo/image.h \
	include/hlo/judge.h \
	include/hlo/module.h \
	include/hlo/print.h \
	include/hlo/program.h \
	include/hlo/reduce.h \
	include/hlo/tensor.h \
	include/hlo/test_case.h \
	include/hlo/trace.h
