libhlo_la_SOURCES += \
	lib/oracle/generate/algebra.c \
	lib/oracle/generate/choices.c \
	lib/oracle/generate/control.c \
	lib/oracle/generate/elementwise.c \
	lib/oracle/generate/folds.c \
	lib/oracle/generate/generate.c \
	lib/oracle/generate/generator.h \
	lib/oracle/generate/indexing.c \
	lib/oracle/generate/movement.c \
	lib/oracle/generate/placements.c \
	lib/oracle/generate/recipes.def \
	lib/oracle/generate/shard_map.c \
	lib/oracle/generate/values.c \
	lib/oracle/generate/windows.c
