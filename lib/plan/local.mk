libhlo_la_SOURCES += \
	lib/plan/buffers.c \
	lib/plan/control.c \
	lib/plan/fold.c \
	lib/plan/fold.h \
	lib/plan/heap.c \
	lib/plan/heap.h \
	lib/plan/image.c \
	lib/plan/lifetimes.c \
	lib/plan/lifetimes.h \
	lib/plan/lower/custom_calls.c \
	lib/plan/lower/folds.c \
	lib/plan/lower/lower.c \
	lib/plan/lower/lower.h \
	lib/plan/lower/movement.c \
	lib/plan/offsets.c \
	lib/plan/offsets.h \
	lib/plan/passes.h \
	lib/plan/planner.h \
	lib/plan/prepare.c \
	lib/plan/refine.c \
	lib/plan/refine.h \
	lib/plan/schedule.c \
	lib/plan/specialize.c \
	lib/plan/views.c
