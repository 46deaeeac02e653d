-- A word with forty characters on each side.
select url, unnest(regexp_extract_all(text, '(?i).{0,40}\bwater\b.{0,40}')) as context
from oscar.documents
order by all
limit 50
