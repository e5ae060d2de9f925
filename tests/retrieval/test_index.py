from hypothesis import given
from hypothesis import strategies as st

from web_fetch_mcp.document import Document
from web_fetch_mcp.retrieval.index import passage_terms
from web_fetch_mcp.retrieval.page_index import PageIndex

WORDS = (
    "key keys sky skies fully "
    "city cities using use hoping possibility organization relational SetMark set\\_mark std::vec::Vec "
    "a.b.c --no-cache "
    "->> C++ 12 112 v12 3.12 İstanbul Straße насос ＡＢＣ 水泵 用Debian系统 [link](http://a.example/city)"
)


@given(st.lists(st.sampled_from([*WORDS.split(), "\n\n", "tab\tbed", "word " * 150]), min_size=1))
def test_searching_the_text_counts_what_tokenizing_all_of_it_would(words):
    document = Document(" ".join(words))
    index = PageIndex(document)
    tokenized = [body.split() for _, body in passage_terms(document.markdown, index.passages)]
    for term in {term for found in tokenized for term in found}:
        assert index.counts(term).tolist() == [found.count(term) for found in tokenized]
