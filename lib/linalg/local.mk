libhlo_la_SOURCES += lib/linalg/basics.c lib/linalg/basics.h lib/linalg/eig.c lib/linalg/eigh.c lib/linalg/fft.c \
	lib/linalg/fft.h lib/linalg/householder.c lib/linalg/linalg.h lib/linalg/matrix.h lib/linalg/schur.c \
	lib/linalg/solve.c lib/linalg/svd.c
