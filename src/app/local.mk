libtablechat_a_SOURCES += \
	src/app/app.c src/app/app.h \
	src/app/prompt_check.c src/app/prompt_check.h \
	src/app/semantic_check.c src/app/semantic_check.h
