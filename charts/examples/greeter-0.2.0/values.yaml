text: Hello
language: en
