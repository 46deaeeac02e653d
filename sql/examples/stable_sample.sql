-- Three documents of each language, the same ones every time.
select language, url, left(text, 200) as opening
from oscar.documents
qualify row_number() over (partition by language order by hash(doc_id)) <= 3
order by language, url
