libhlo_la_SOURCES += lib/math/math.h lib/math/complex.h
