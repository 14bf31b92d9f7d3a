libhlo_la_SOURCES += \
	lib/oracle/reduce/annotations.c \
	lib/oracle/reduce/axes.c \
	lib/oracle/reduce/axes.h \
	lib/oracle/reduce/cut.c \
	lib/oracle/reduce/evaluate.c \
	lib/oracle/reduce/failure.c \
	lib/oracle/reduce/inputs.c \
	lib/oracle/reduce/measure.c \
	lib/oracle/reduce/rebuild.c \
	lib/oracle/reduce/reduce.c \
	lib/oracle/reduce/reducer.h \
	lib/oracle/reduce/replace.c \
	lib/oracle/reduce/shrink.c \
	lib/oracle/reduce/unwrap.c \
	lib/oracle/test_case.c \
	lib/oracle/test_case.h
