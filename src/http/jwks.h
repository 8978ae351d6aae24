/* The issuer's keys, from jwks-url. They are kept in state-dir, with the time of the last try to
 * fetch them, so every process and thread shares one copy and one limit on fetching. */
#ifndef HTTP_JWKS_H
#define HTTP_JWKS_H

#include "base/job.h"
#include "http/jwt.h"

/* As jwt_check_signature(). It may wait a few seconds for the issuer, and is ERROR_UNAVAILABLE if
 * no keys have ever come. */
MUST_CHECK bool jwks_check_signature(const struct config *config, const struct jwt *jwt,
                                     struct job *job, struct arena *arena, struct error *err);

#endif
