# The API group of the Widget CRD, which must be there already. The default is NAMESPACE.example.com.
group: ""
