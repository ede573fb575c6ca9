stock:
  git-templates:
    families: git-hook
    paths: "*"
    originals: /usr/{,local/}share/git-core/templates/hooks/*
    same_name: true
