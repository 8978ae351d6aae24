/* The ways in which a call to a model fails, whatever the provider, and our words for each. */
#ifndef LLM_FAULT_H
#define LLM_FAULT_H

#include "base/error.h"

enum llm_fault {
    LLM_FAULT_NO_KEY,
    LLM_FAULT_KEY_REFUSED,
    LLM_FAULT_FORBIDDEN,
    LLM_FAULT_BILLING,
    LLM_FAULT_UNKNOWN_MODEL,
    LLM_FAULT_PROMPT_TOO_LONG,
    LLM_FAULT_MAX_TOKENS,
    LLM_FAULT_MAX_TOKENS_FIELD,
    LLM_FAULT_REASONING_EFFORT,
    LLM_FAULT_STREAM_USAGE,
    LLM_FAULT_NO_TOOLS,
    LLM_FAULT_FILTERED,
    LLM_FAULT_REJECTED,
    LLM_FAULT_WRONG_ADDRESS,
    LLM_FAULT_UNTRUSTED,
    LLM_FAULT_ANSWER_TOO_LARGE,
    LLM_FAULT_OVERDUE,
    LLM_FAULT_RATE_LIMITED,
    LLM_FAULT_OVERLOADED,
    LLM_FAULT_SERVER,
    LLM_FAULT_UNREACHABLE,
    LLM_FAULT_TIMED_OUT,
    LLM_FAULT_CUT,
    LLM_FAULT_GARBLED,
};

/* What an HTTP status that is not 2xx means when nothing more is known. */
enum llm_fault llm_fault_of_status(int status);

/* Sets an ERROR_PROVIDER. The detail is for the log alone. */
void llm_fault_set(struct error *err, enum llm_fault fault, const char *detail);

#define llm_fail(err, fault, detail) (llm_fault_set(err, fault, detail), error_false())

#endif
