/* Keywords, types and units. */
#include "sql/vocabulary.h"

/* Only the words that could change how a statement reads. An engine reserves more, but such a word
 * is harmless as a name: it must resolve, and it is printed in quotes. */
const struct sql_words sql_reserved_words[] = {
    { ON_ALL, .words = "ALL AND AS BETWEEN CASE COLLATE CREATE CROSS DISTINCT ELSE EXCEPT FROM "
                       "GROUP HAVING IN INNER INTERSECT INTO IS JOIN LEFT NOT NULL ON OR ORDER "
                       "OUTER RIGHT SELECT TABLE THEN UNION WHEN WHERE" },
    { ON_ALL & ~ON_SQLSERVER, .words = "LIMIT NATURAL USING" },
    { ON_ALL & ~ON_SQLITE, .words = "ASC DESC FETCH FOR LIKE WITH" },
    { ON_ALL & ~ON_POSTGRESQL, .words = "DELETE DROP EXISTS INSERT SET UPDATE VALUES" },
    { ON_STANDARD | ON_SQLSERVER, .words = "ANY END FULL SOME" },
    { ON_STANDARD, .words = "ARRAY LATERAL OFFSET ONLY WINDOW" },
    { ON_SQLITE, .words = "COMMIT" },
    { ON_MYSQLS, .words = "DISTINCTROW DIV HIGH_PRIORITY REGEXP RLIKE SQL_BIG_RESULT "
                          "SQL_BUFFER_RESULT SQL_CACHE SQL_CALC_FOUND_ROWS SQL_NO_CACHE "
                          "SQL_SMALL_RESULT STRAIGHT_JOIN XOR" },
    /* These start another statement there, even with no semicolon before them. */
    { ON_SQLSERVER, .words = "ALTER BACKUP BEGIN BREAK BULK CHECKPOINT CLOSE COMMIT CONTINUE DBCC "
                             "DEALLOCATE DECLARE DENY EXEC EXECUTE GOTO GRANT IF KILL MERGE OPEN "
                             "PRINT RAISERROR READTEXT RECONFIGURE RESTORE RETURN REVERT REVOKE "
                             "ROLLBACK SAVE SETUSER SHUTDOWN TRUNCATE UPDATETEXT USE WAITFOR WHILE "
                             "WRITETEXT" },
    { ON_SQLSERVER, .words = "OPTION TOP" },
    { 0 },
};

const struct sql_words sql_clause_words[] = {
    { ON_ALL, .words = "ESCAPE FETCH FOR FULL GLOB ILIKE ISNULL LIKE LIMIT NATURAL NOTNULL OFFSET "
                       "PIVOT QUALIFY REGEXP RETURNING RLIKE SIMILAR TABLESAMPLE UNPIVOT USING "
                       "WINDOW WITH" },
    { ON_SQLITE, .words = "INDEXED MATCH" },
    { ON_MYSQLS, .words = "FORCE IGNORE LOCK PARTITION PROCEDURE USE" },
    { 0 },
};

const struct sql_words sql_session_words[] = {
    { ON_ALL & ~ON_SQLITE, .words = "CURRENT_USER" },
    { ON_STANDARD | ON_MARIADB, .words = "CURRENT_ROLE" },
    { ON_STANDARD | ON_SQLSERVER, .words = "SESSION_USER SYSTEM_USER USER" },
    { ON_STANDARD, .words = "CURRENT_CATALOG CURRENT_SCHEMA" },
    { ON_GENERIC, .words = "CURRENT_PATH" },
    { 0 },
};

const struct sql_words sql_clock_words[] = {
    { ON_ALL, .words = "CURRENT_TIMESTAMP" },
    { ON_ALL & ~ON_SQLSERVER, .words = "CURRENT_DATE CURRENT_TIME" },
    { ON_STANDARD | ON_MYSQLS, .words = "LOCALTIME LOCALTIMESTAMP" },
    { ON_MYSQLS, .words = "UTC_DATE UTC_TIME UTC_TIMESTAMP" },
    { 0 },
};

/* None looks a name up in the catalog, as PostgreSQL's regclass does. */
const struct sql_words sql_types[] = {
    { ON_ALL, .words = "CHAR CHARACTER DEC DECIMAL FLOAT NCHAR" },
    { ON_ALL & ~ON_MYSQL, .words = "INT INTEGER VARCHAR" },
    { ON_ALL & ~ON_MARIADB, .words = "REAL" },
    { ON_ALL & ~ON_MYSQLS, .words = "BIGINT NUMERIC SMALLINT" },
    { ON_ALL & ~ON_SQLITE, .words = "DATE TIME" },
    { ON_SQLITE, .words = "BLOB BOOLEAN CLOB DOUBLE NVARCHAR TEXT TINYINT" },
    { ON_STANDARD, .words = "BOOLEAN INTERVAL TIMESTAMP" },
    { ON_POSTGRESQL,
      .words = "BIT BOOL BPCHAR BYTEA CIDR DATERANGE FLOAT4 FLOAT8 INET INT2 INT4 INT4RANGE INT8 "
               "INT8RANGE JSON JSONB JSONPATH MACADDR MONEY NUMRANGE POINT TEXT TIMESTAMPTZ TIMETZ "
               "TSQUERY TSRANGE TSTZRANGE TSVECTOR UUID VARBIT" },
    { ON_MYSQLS, .words = "BINARY DATETIME DOUBLE SIGNED UNSIGNED" },
    { ON_MARIADB, .words = "INET6 UUID" },
    { ON_MYSQL, .words = "JSON YEAR" },
    { ON_SQLSERVER, .words = "BINARY BIT DATETIME DATETIME2 DATETIMEOFFSET MONEY NTEXT NVARCHAR "
                             "SMALLDATETIME SMALLMONEY TEXT TINYINT UNIQUEIDENTIFIER VARBINARY" },
    { 0 },
};

const struct sql_words sql_character_sets[] = {
    { ON_MYSQLS, .words = "ASCII BINARY LATIN1 UTF8 UTF8MB3 UTF8MB4" },
    { 0 },
};

#define MYSQL_UNITS                                                                                \
    "DAY_HOUR DAY_MICROSECOND DAY_MINUTE DAY_SECOND HOUR_MICROSECOND HOUR_MINUTE HOUR_SECOND "     \
    "MICROSECOND MINUTE_MICROSECOND MINUTE_SECOND QUARTER SECOND_MICROSECOND WEEK YEAR_MONTH"

const struct sql_words sql_date_parts[] = {
    { ON_ALL, .words = "YEAR MONTH DAY HOUR MINUTE SECOND" },
    { ON_STANDARD, .words = "TIMEZONE_HOUR TIMEZONE_MINUTE" },
    { ON_POSTGRESQL,
      .words = "CENTURY DAYS DECADE DOW DOY EPOCH HOURS ISODOW ISOYEAR JULIAN MICROSECOND "
               "MICROSECONDS MILLENNIUM MILLISECOND MILLISECONDS MINUTES MONTHS QUARTER SECONDS "
               "TIMEZONE WEEK WEEKS YEARS" },
    { ON_MYSQLS, .words = MYSQL_UNITS },
    { ON_SQLSERVER, .words = "DAYOFYEAR ISO_WEEK MICROSECOND MILLISECOND NANOSECOND QUARTER "
                             "TZOFFSET WEEK WEEKDAY D DD DW DY HH ISOWK ISOWW M MCS MI MM MS N NS "
                             "Q QQ S SS TZ W WK WW Y YY YYYY" },
    { 0 },
};

const struct sql_words sql_interval_units[] = {
    { ON_STANDARD | ON_MYSQLS, .words = "YEAR MONTH DAY HOUR MINUTE SECOND" },
    { ON_MYSQLS, .words = MYSQL_UNITS },
    { 0 },
};
