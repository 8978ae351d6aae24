/* The filter operators of lookup tools. Constant. */
#ifndef CONNECTOR_OPERATOR_H
#define CONNECTOR_OPERATOR_H

#include "data/read.h"

enum operand { OPERAND_VALUE, OPERAND_LIST, OPERAND_RANGE, OPERAND_TRUTH };
enum operator_reach { ON_EVERYTHING, ON_TEXT, ON_NUMBERS_AND_TIMES };

struct filter_operator {
    const char *name;
    enum filter_op op; /* for a range, of its lower end */
    enum operand operand;
    enum operator_reach reach;
};

enum { FILTER_OPERATOR_COUNT = 10 };
extern const struct filter_operator filter_operators[FILTER_OPERATOR_COUNT];

bool operator_suits(const struct filter_operator *filter_operator, const struct column *column);

#endif
