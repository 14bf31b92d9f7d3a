tools_hlo_SOURCES += \
	tools/diff/bundle.c \
	tools/diff/bundle.h \
	tools/diff/dump_names.c \
	tools/diff/dump_names.h \
	tools/diff/dumps.c \
	tools/diff/dumps.h \
	tools/diff/effort.c \
	tools/diff/effort.h \
	tools/diff/finding.c \
	tools/diff/finding.h \
	tools/diff/folder.c \
	tools/diff/folder.h \
	tools/diff/history.c \
	tools/diff/history.h \
	tools/diff/judging.c \
	tools/diff/judging.h \
	tools/diff/verdict.c \
	tools/diff/verdict.h
