-- The UDFs on a text of your own.
select identify_language(text) as language, word_count(text) as words, redact_pii(text) as redacted
from (select 'Escreva para ana@exemplo.pt, por favor.' as text)
