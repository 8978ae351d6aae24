libtablechat_a_SOURCES += \
	src/llm/anthropic.c src/llm/anthropic.h \
	src/llm/anthropic_request.c \
	src/llm/anthropic_stream.c \
	src/llm/attempt.c src/llm/attempt.h \
	src/llm/fault.c src/llm/fault.h \
	src/llm/golden.c src/llm/golden.h \
	src/llm/golden_match.c \
	src/llm/golden_result.c \
	src/llm/golden_summary.c \
	src/llm/llm.c src/llm/llm.h \
	src/llm/openai.c src/llm/openai.h \
	src/llm/openai_fault.c \
	src/llm/openai_request.c \
	src/llm/openai_stream.c \
	src/llm/sse_reader.c src/llm/sse_reader.h \
	src/llm/think_filter.c src/llm/think_filter.h
