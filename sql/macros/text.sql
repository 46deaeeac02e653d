-- Characters in Unicode's letter and mark categories.
create macro letter_count(text) as (count_text(text)).letters;

-- Runs of characters between Unicode white space.
create macro word_count(text) as (count_text(text)).words;

-- The text without NUL characters. Nearly all text has none, and is then not copied.
create macro without_nul(text) as
case when contains(text, chr(0)) then replace(text, chr(0), '') else text end;

-- Table 2 of any table that has the columns `language` and `text`.
create macro language_sizes(documents_table) as table
select
    language,
    count(*) as documents,
    sum(strlen(text))::bigint as bytes,
    sum(word_count(text))::bigint as words
from query_table(documents_table)
group by language;
