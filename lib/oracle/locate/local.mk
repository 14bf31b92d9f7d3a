libhlo_la_SOURCES += \
	lib/oracle/locate/cut.c \
	lib/oracle/locate/cut.h \
	lib/oracle/locate/cut_out.c \
	lib/oracle/locate/diff.c \
	lib/oracle/locate/instruction.c \
	lib/oracle/locate/instruction.h \
	lib/oracle/locate/pieces.c \
	lib/oracle/locate/random.c \
	lib/oracle/locate/regions.c \
	lib/oracle/locate/search.c \
	lib/oracle/locate/search.h \
	lib/oracle/locate/uses.c \
	lib/oracle/locate/uses.h \
	lib/oracle/locate/values.c
