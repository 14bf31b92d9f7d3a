libhlo_la_SOURCES += \
	lib/oracle/judge/allowance.c \
	lib/oracle/judge/envelope.c \
	lib/oracle/judge/envelope.h \
	lib/oracle/judge/evaluate.c \
	lib/oracle/judge/format.c \
	lib/oracle/judge/format.h \
	lib/oracle/judge/judge.c \
	lib/oracle/judge/matrices.c \
	lib/oracle/judge/open.c \
	lib/oracle/judge/orders.c \
	lib/oracle/judge/pattern.c \
	lib/oracle/judge/rounding.c \
	lib/oracle/judge/site.h \
	lib/oracle/judge/sums.c \
	lib/oracle/judge/tolerance.c \
	lib/oracle/judge/trial.c \
	lib/oracle/judge/trial.h \
	lib/oracle/judge/verdict.c \
	lib/oracle/judge/verdict.h \
	lib/oracle/judge/widen.c
