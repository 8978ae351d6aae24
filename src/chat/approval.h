/* Parks a connector's proposal, or its query, until the user decides.
 * For this folder alone. */
#ifndef CHAT_APPROVAL_H
#define CHAT_APPROVAL_H

#include "chat/turn_state.h"

/* Finishes a call that has a proposal, as a connector finishes any other: with a result, or with
 * call->err and false. Meanwhile it holds no connection and no request to the model. Once an
 * approval has won, its write and its records finish even if the job is cancelled. */
MUST_CHECK bool approval_run(struct turn *turn, struct tablechat_call *call);

/* Holds a call's pending query. Unless it is approved, the call is finished with the denial. */
MUST_CHECK bool approval_hold_query(struct turn *turn, struct tablechat_call *call,
                                    bool *approved_out);

#endif
