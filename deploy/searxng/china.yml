# Only engines that answer in mainland China: every search would otherwise wait for the others to time out.
use_default_settings:
  engines:
    keep_only: [baidu, sogou, 360search, quark, bing]

server:
  limiter: false # it would allow 4 JSON requests an hour
  image_proxy: false

search:
  formats: [html, json]

engines:
  - { name: baidu, disabled: false }
  - { name: sogou, disabled: false }
  - { name: 360search, disabled: false }
  - { name: quark, disabled: false }
  - { name: bing, disabled: false, base_url: "https://cn.bing.com" }
