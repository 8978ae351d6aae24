libtablechat_a_SOURCES += \
	src/sql/function.h \
	src/sql/gate.h \
	src/sql/language.h \
	src/sql/parser.h \
	src/sql/refusal.c src/sql/refusal.h \
	src/sql/tree.h \
	src/sql/walk.c src/sql/walk.h
