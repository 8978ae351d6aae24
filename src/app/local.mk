libtablechat_a_SOURCES += \
	src/app/app.c src/app/app.h \
	src/app/semantic_check.c src/app/semantic_check.h
