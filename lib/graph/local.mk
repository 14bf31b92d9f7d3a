libhlo_la_SOURCES += \
	lib/graph/builder.h \
	lib/graph/module.h \
	lib/graph/store.h
