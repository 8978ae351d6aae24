#include "llm/fault.h"

#define MEND(setting) " An administrator should check " setting " in the model section."
#define TRY_AGAIN " Please try again."

static const struct {
    bool retryable;
    const char *message;
} faults[] = {
    [LLM_FAULT_NO_KEY] = { false, "There is no API key for the model." MEND("api-key") },
    [LLM_FAULT_KEY_REFUSED] = { false, "The model service refused the API key." MEND("api-key") },
    [LLM_FAULT_FORBIDDEN] = { false, "The model service does not let this API key use the "
                                     "model." MEND("api-key and name") },
    [LLM_FAULT_BILLING] = { false, "The account with the model service is out of credit or has "
                                   "reached its spending limit." },
    [LLM_FAULT_UNKNOWN_MODEL] = { false, "The model service does not know the model's "
                                         "name." MEND("name and base-url") },
    [LLM_FAULT_PROMPT_TOO_LONG] = { false,
                                    "The conversation is too long for the model. Start a "
                                    "new one, or ask for less at a time." MEND("context-tokens") },
    [LLM_FAULT_MAX_TOKENS] = { false, "The model does not accept the limit on the length of its "
                                      "answers." MEND("max-tokens") },
    [LLM_FAULT_MAX_TOKENS_FIELD] = { false, "The model takes the limit on its answers under "
                                            "another name." MEND("max-tokens-field") },
    [LLM_FAULT_REASONING_EFFORT] = { false, "The model cannot use tools at this reasoning "
                                            "effort." MEND("reasoning-effort") },
    [LLM_FAULT_STREAM_USAGE] = { false, "The model service refuses to be asked for token "
                                        "counts." MEND("stream-usage") },
    [LLM_FAULT_NO_TOOLS] = { false, "The model, or its server, is not set up to call tools. The "
                                    "log has the server's advice." },
    [LLM_FAULT_FILTERED] = { false, "The model service's content filter stopped the request." },
    [LLM_FAULT_REJECTED] = { false, "The model service rejected the request. The server's log has "
                                    "its reason." },
    [LLM_FAULT_WRONG_ADDRESS] = { false, "The model's address answered, but not as a model "
                                         "service does." MEND("base-url") },
    [LLM_FAULT_UNTRUSTED] = { false, "The model service's certificate could not be "
                                     "verified." MEND("base-url and ca-file") },
    [LLM_FAULT_ANSWER_TOO_LARGE] = { false, "The model's answer was too large to accept." },
    [LLM_FAULT_OVERDUE] = { false, "The model took too long over its answer." MEND("time-limit") },
    [LLM_FAULT_RATE_LIMITED] = { true, "The model service is getting too many requests from this "
                                       "server. Please try again in a minute." },
    [LLM_FAULT_OVERLOADED] = { true, "The model service is overloaded." TRY_AGAIN },
    [LLM_FAULT_SERVER] = { true, "The model service had a fault of its own." TRY_AGAIN },
    [LLM_FAULT_UNREACHABLE] = { true, "The model service could not be reached." TRY_AGAIN },
    [LLM_FAULT_TIMED_OUT] = { true, "The model service timed out." TRY_AGAIN },
    [LLM_FAULT_CUT] = { true, "The model's answer broke off before its end." TRY_AGAIN },
    [LLM_FAULT_GARBLED] = { true, "The model's answer could not be understood." TRY_AGAIN },
};

enum llm_fault llm_fault_of_status(int status)
{
    switch (status) {
    case 401:
        return LLM_FAULT_KEY_REFUSED;
    case 402:
        return LLM_FAULT_BILLING;
    case 403:
        return LLM_FAULT_FORBIDDEN;
    case 404:
        return LLM_FAULT_UNKNOWN_MODEL;
    case 408:
    case 504:
        return LLM_FAULT_TIMED_OUT;
    case 409:
        return LLM_FAULT_SERVER;
    case 413:
        return LLM_FAULT_PROMPT_TOO_LONG;
    case 429:
        return LLM_FAULT_RATE_LIMITED;
    case 503:
    case 529:
        return LLM_FAULT_OVERLOADED;
    default:
        if (status < 400)
            return LLM_FAULT_WRONG_ADDRESS;
        return status < 500 ? LLM_FAULT_REJECTED : LLM_FAULT_SERVER;
    }
}

void llm_fault_set(struct error *err, enum llm_fault fault, const char *detail)
{
    error_set(err, ERROR_PROVIDER, "%s", faults[fault].message);
    error_detail(err, "%s", detail);
    err->retryable = faults[fault].retryable;
}
