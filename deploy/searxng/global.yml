use_default_settings: true

server:
  limiter: false # it would allow 4 JSON requests an hour
  image_proxy: false

search:
  formats: [html, json]

engines:
  - { name: google, disabled: false }
  - { name: bing, disabled: false }
