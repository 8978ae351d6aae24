libtablechat_a_SOURCES += \
	src/connector/ask_user.c \
	src/connector/atlas.c src/connector/atlas.h \
	src/connector/atlas_search.c src/connector/atlas_search.h \
	src/connector/chart.c \
	src/connector/connector.h \
	src/connector/connectors.c src/connector/connectors.h \
	src/connector/describe.c \
	src/connector/explore.c \
	src/connector/gaps.c src/connector/gaps.h \
	src/connector/host.c src/connector/host.h \
	src/connector/image.c src/connector/image.h \
	src/connector/input.c src/connector/input.h \
	src/connector/lookup.c src/connector/lookup.h \
	src/connector/lookup_result.c src/connector/lookup_result.h \
	src/connector/lookup_schema.c src/connector/lookup_schema.h \
	src/connector/media.c \
	src/connector/media_content.c src/connector/media_content.h \
	src/connector/operator.c src/connector/operator.h \
	src/connector/pending_query.c src/connector/pending_query.h \
	src/connector/plan.c \
	src/connector/proposal.c src/connector/proposal.h \
	src/connector/query.c src/connector/query.h \
	src/connector/stitched.c src/connector/stitched.h \
	src/connector/tool_check.c src/connector/tool_check.h \
	src/connector/toolset.c src/connector/toolset.h
