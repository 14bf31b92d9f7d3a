if TILE
libhlo_la_SOURCES += \
	lib/plan/tile/analysis.c \
	lib/plan/tile/analysis.h \
	lib/plan/tile/contract.c \
	lib/plan/tile/convolution.c \
	lib/plan/tile/dot.c \
	lib/plan/tile/fuse.c \
	lib/plan/tile/group.c \
	lib/plan/tile/group.h \
	lib/plan/tile/part.c \
	lib/plan/tile/part.h \
	lib/plan/tile/product.c \
	lib/plan/tile/reductions.c \
	lib/plan/tile/roots.c \
	lib/plan/tile/roots.h \
	lib/plan/tile/steps.c \
	lib/plan/tile/steps.h \
	lib/plan/tile/tile.h \
	lib/plan/tile/windows.c \
	lib/tile/argmax.c \
	lib/tile/dot.c \
	lib/tile/isa.c \
	lib/tile/isa.h \
	lib/tile/isa/avx2.c \
	lib/tile/isa/avx512.c \
	lib/tile/isa/avx512.h \
	lib/tile/isa/avx512_bf16.c \
	lib/tile/isa/avx512_vnni.c \
	lib/tile/isa/cortex_m4.c \
	lib/tile/isa/neon.c \
	lib/tile/isa/neon_dot.c \
	lib/tile/isa/plain.c \
	lib/tile/isa/target.h \
	lib/tile/isa/wasm.c \
	lib/tile/join.c \
	lib/tile/join.h \
	lib/tile/loop.c \
	lib/tile/micro/all.h \
	lib/tile/micro/argmax.h \
	lib/tile/micro/basic.h \
	lib/tile/micro/copy.h \
	lib/tile/micro/dot.h \
	lib/tile/micro/fold.h \
	lib/tile/micro/functions.h \
	lib/tile/micro/join.h \
	lib/tile/micro/row.h \
	lib/tile/micro/steps.h \
	lib/tile/micro/vector.h \
	lib/tile/micro/window.h \
	lib/tile/pack.c \
	lib/tile/pack.h \
	lib/tile/part.c \
	lib/tile/part.h \
	lib/tile/window.c
else
libhlo_la_SOURCES += lib/tile/absent.c
endif
