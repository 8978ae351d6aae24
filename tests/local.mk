if HAVE_CMOCKA
include tests/unit/base.mk
include tests/unit/config.mk
include tests/unit/db.mk
include tests/unit/schema.mk
include tests/unit/data.mk
include tests/unit/llm.mk
endif
