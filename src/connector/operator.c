#include "connector/operator.h"

const struct filter_operator filter_operators[FILTER_OPERATOR_COUNT] = {
    { "_eq", FILTER_EQ, OPERAND_VALUE, ON_EVERYTHING },
    { "_neq", FILTER_NEQ, OPERAND_VALUE, ON_EVERYTHING },
    { "_in", FILTER_IN, OPERAND_LIST, ON_EVERYTHING },
    { "_null", FILTER_NULL, OPERAND_TRUTH, ON_EVERYTHING },
    { "_contains", FILTER_CONTAINS, OPERAND_VALUE, ON_TEXT },
    { "_gt", FILTER_GT, OPERAND_VALUE, ON_NUMBERS_AND_TIMES },
    { "_gte", FILTER_GTE, OPERAND_VALUE, ON_NUMBERS_AND_TIMES },
    { "_lt", FILTER_LT, OPERAND_VALUE, ON_NUMBERS_AND_TIMES },
    { "_lte", FILTER_LTE, OPERAND_VALUE, ON_NUMBERS_AND_TIMES },
    { "_between", FILTER_GTE, OPERAND_RANGE, ON_NUMBERS_AND_TIMES },
};

bool operator_suits(const struct filter_operator *filter_operator, const struct column *column)
{
    if (filter_operator->reach == ON_EVERYTHING)
        return true;
    switch (column->db->type) {
    case DB_TEXT:
        return filter_operator->reach == ON_TEXT;
    case DB_INTEGER:
    case DB_DECIMAL:
    case DB_FLOAT:
    case DB_DATE:
    case DB_TIME:
    case DB_TIMESTAMP:
    case DB_TIMESTAMP_TZ:
        return filter_operator->reach == ON_NUMBERS_AND_TIMES;
    default:
        return false;
    }
}
