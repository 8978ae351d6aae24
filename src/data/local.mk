libtablechat_a_SOURCES += \
	src/data/batch.c src/data/batch.h \
	src/data/caller.c src/data/caller.h \
	src/data/change.c src/data/change.h \
	src/data/cipher.c src/data/cipher.h \
	src/data/csv.c src/data/csv.h \
	src/data/data.c src/data/data.h \
	src/data/glossary.c src/data/glossary.h \
	src/data/key_probe.c src/data/key_probe.h \
	src/data/lexicon.c src/data/lexicon.h \
	src/data/nearest.c src/data/nearest.h \
	src/data/preview.c \
	src/data/query.c src/data/query.h \
	src/data/read.c src/data/read.h \
	src/data/report.c src/data/report.h \
	src/data/report_connection.c \
	src/data/report_json.c \
	src/data/review.c src/data/review.h \
	src/data/scope.c src/data/scope.h \
	src/data/select.c src/data/select.h \
	src/data/source.h \
	src/data/stitched.c src/data/stitched.h \
	src/data/stitched_load.c \
	src/data/stitched_review.c \
	src/data/stitched_run.c \
	src/data/stitched_state.h \
	src/data/survey.c src/data/survey.h \
	src/data/trail.c src/data/trail.h \
	src/data/value.c src/data/value.h \
	src/data/value_json.c src/data/value_json.h \
	src/data/view.c src/data/view.h \
	src/data/write.c src/data/write.h
