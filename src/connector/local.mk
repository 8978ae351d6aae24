libtablechat_a_SOURCES += \
	src/connector/connector.h \
	src/connector/explore.c \
	src/connector/image.c src/connector/image.h \
	src/connector/input.c src/connector/input.h \
	src/connector/lookup.c src/connector/lookup.h \
	src/connector/lookup_result.c src/connector/lookup_result.h \
	src/connector/lookup_schema.c src/connector/lookup_schema.h \
	src/connector/media.c \
	src/connector/media_content.c src/connector/media_content.h \
	src/connector/operator.c src/connector/operator.h \
	src/connector/plan.c \
	src/connector/proposal.c src/connector/proposal.h \
	src/connector/toolset.c src/connector/toolset.h
